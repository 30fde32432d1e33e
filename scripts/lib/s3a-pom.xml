<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars that scripts/test adds for S3. Nothing is built from this file. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hadoop-wordcount</groupId>
  <artifactId>s3a-jars</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <!-- hadoop.version comes from the command line. -->
  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-aws</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
  </dependencies>
</project>
