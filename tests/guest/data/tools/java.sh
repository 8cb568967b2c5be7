#!/bin/sh -e
echo 'class App { public static void main(String[] a) throws Exception {
  java.io.File.createTempFile("app", null).delete(); } }' >App.java
javac -d build App.java
jar cfe build/app.jar App -C build App.class
java -jar build/app.jar
