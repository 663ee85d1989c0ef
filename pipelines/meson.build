install_subdir('recipes', install_dir: get_option('datadir') / 'dsv')
subdir('dsv')
