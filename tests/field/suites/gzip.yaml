title: gzip 1.12, with autotools
language: C
source: gzip=1.12
build: autoreconf -fi; ./configure CFLAGS=-O1; make
test: make -C tests check
results: automake
