# What the slow tests of the web would take minutes to compile or pack in an emulated guest.
WEB_DATA := tests/guest/data/fetchers
WEB := $(BUILD)/web

.PHONY: web-inputs
web-inputs: $(WEB)/go-client $(WEB)/Client.class $(WEB)/AppTest.class $(WEB)/gems/specs.4.8.gz

$(WEB)/go-client: $(WEB_DATA)/clients/client.go
	GO111MODULE=off CGO_ENABLED=0 $(GO) build -o $@ $<

$(WEB)/Client.class: $(WEB_DATA)/clients/Client.java
	javac -d $(@D) $<

$(WEB)/AppTest.class: $(WEB_DATA)/java/AppTest.java
	javac -cp /usr/share/java/junit4.jar -d $(@D) $<

$(WEB)/gems/specs.4.8.gz: $(wildcard $(WEB_DATA)/ruby/dependency/*)
	rm -rf $(@D) && mkdir -p $(@D)/gems
	gem build --silent -C $(<D) greeting.gemspec -o $(abspath $(@D))/gems/greeting-1.0.gem
	gem generate_index --silent -d $(@D)
