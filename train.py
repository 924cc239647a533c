from pix2act.cli.entry_point import main

if __name__ == "__main__":  # for launchers that take a file: `fabric run train.py --devices 2 fit`, or `torchrun`
    main()
