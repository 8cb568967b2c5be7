# What tests/guest/test_database_clients.py runs beside Debian's packages.
DATABASE_DATA := tests/guest/data/databases
DATABASE_CLIENTS := $(BUILD)/database-clients

.PHONY: database-inputs
database-inputs: $(BUILD)/servers/bin/mysqld $(DATABASE_CLIENTS)/pq $(DATABASE_CLIENTS)/Client.class

$(BUILD)/servers/bin/mysqld:
	micromamba create -qy -p $(abspath $(BUILD))/servers -c conda-forge postgresql=18 \
		mysql-server=9.6 mysql-client=9.6 valkey-server=9

$(DATABASE_CLIENTS)/pq: $(DATABASE_DATA)/client.go
	GO111MODULE=off GOPATH=/usr/share/gocode CGO_ENABLED=0 $(GO) build -o $@ $<

$(DATABASE_CLIENTS)/Client.class: $(DATABASE_DATA)/Client.java
	javac -d $(@D) $<
