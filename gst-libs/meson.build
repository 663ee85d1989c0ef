libs_include = include_directories('.')

subdir('dsv')
subdir('gst/dsv')

# Headers that the plugin, the command and the tests share. They are not installed.
gst_helpers_dep = declare_dependency(dependencies: [api_dep, science_dep])
