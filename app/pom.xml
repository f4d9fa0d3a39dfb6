<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.headwater</groupId>
    <artifactId>headwater</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>app</artifactId>

  <dependencies>
    <dependency>
      <groupId>io.headwater</groupId>
      <artifactId>proxy-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headwater</groupId>
      <artifactId>storage-rocksdb</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headwater</groupId>
      <artifactId>protocol-mqtt</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headwater</groupId>
      <artifactId>protocol-rest</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headwater</groupId>
      <artifactId>protocol-kafka-producer</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headwater</groupId>
      <artifactId>destination-zerobus</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headwater</groupId>
      <artifactId>destination-local</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
    </dependency>
    <!-- The demo's fleet. -->
    <dependency>
      <groupId>org.eclipse.paho</groupId>
      <artifactId>org.eclipse.paho.client.mqttv3</artifactId>
    </dependency>
  </dependencies>
</project>
