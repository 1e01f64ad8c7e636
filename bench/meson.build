# Built on request, by `ninja bench-programs`.
bench_programs = []
foreach folder : ['dictionary', 'transform', 'peers']
  subdir(folder)
endforeach
alias_target('bench-programs', bench_programs)
