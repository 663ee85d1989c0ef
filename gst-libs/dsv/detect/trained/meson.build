# The detectors that `dsv train` trains, with their built-in models.
trained_sources = files(
  '../c4/c4.cpp',
  '../c4/census.cpp',
  '../c4/kernel_stage.cpp',
  '../c4/linear_stage.cpp',
  '../c4/merge.cpp',
  '../hoglbp/hoglbp.cpp',
  '../hoglbp/occlusion.cpp',
  '../hoglbp/windows.cpp',
  'model_file.cpp')

print_model = executable('print-model', 'print_model.cpp', dependencies: fmt_dep)
foreach detector, symbol : {'c4': 'kBuiltInC4', 'hoglbp': 'kBuiltInHoglbp'}
  trained_sources += custom_target(
    input: detector + '.model',
    output: detector + '_model.cpp',
    command: [print_model, symbol, '@INPUT@'],
    capture: true)
endforeach
