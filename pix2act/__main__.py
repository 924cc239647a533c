from pix2act.cli import main

main()
