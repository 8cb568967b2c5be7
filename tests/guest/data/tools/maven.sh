#!/bin/sh -e
echo '<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>app</artifactId>
  <version>1</version></project>' >pom.xml
mvn --offline --batch-mode validate
