title: gzip 1.12, with autotools
language: C
source: gzip=1.12
# The test that is left out compresses 4 GiB.
build: sed -i /list-big/d tests/Makefile.am; autoreconf -fi; ./configure CFLAGS=-O1; make
test: make -C tests check
results: automake
