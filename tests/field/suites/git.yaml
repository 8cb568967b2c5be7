title: git 2.39, init and clean
language: C
source: git=2.39.5
build: make CFLAGS=-O0 NO_GETTEXT=1 NO_TCLTK=1 NO_OPENSSL=1 NO_CURL=1 NO_EXPAT=1 NO_PERL=1
test: >-
  cd t; for script in t0001 t7300; do
  sh $script-*.sh; done
results: tap
