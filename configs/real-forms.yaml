# The stage after `real-pages`, as changes to it: `pix2act fit -c real-pages -c real-forms`.
# Finding a field from its label is far slower to learn than finding a caption, so it gets a block and most examples.
out: runs/real-forms
minutes: 38
model:
  init_args:
    start_from: runs/real-pages
    backbone:
      init_args: {depth: 4}
    optimization: {learning_rate: 0.0014, decay_share: 0.8, warmup_steps: 30}
data:
  init_args:
    example_weights:
      {text: 9, label: 70, field_click: 70, submit: 35, form_done: 14, typing: 130, icon: 3, synonym: 1.5, row: 2,
       cell: 2, neighbor: 0.5, order: 1, pointer: 1, key: 0.3, click_done: 1.5, absent: 2.2}
