#!/bin/sh -e
echo "apply plugin: 'java'" >build.gradle
mkdir -p src/main/java
echo 'class App {}' >src/main/java/App.java
gradle --offline --no-daemon build
