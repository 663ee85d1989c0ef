install_subdir('recipes', install_dir: get_option('datadir') / 'dsv')
subdir('dsv')

executable('read-boxes', 'examples/read_boxes.c', dependencies: api_dep)
