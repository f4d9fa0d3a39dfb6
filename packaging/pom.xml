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
  <artifactId>packaging</artifactId>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>io.headwater</groupId>
      <artifactId>app</artifactId>
    </dependency>
  </dependencies>

  <properties>
    <home>${project.build.directory}/headwater</home>
    <!-- On any other platform each library unpacks its own copy when it is loaded. -->
    <native.libraries>none</native.libraries>
    <duckdb.excluded>*_linux_*</duckdb.excluded>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <id>lay-out</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <delete dir="${home}"/>
                <copy todir="${home}/lib" flatten="true">
                  <restrict>
                    <path refid="maven.runtime.classpath"/>
                    <name name="*.jar"/>
                  </restrict>
                </copy>
                <unzip dest="${home}/native">
                  <fileset dir="${home}/lib" includes="rocksdbjni*,duckdb*,zerobus*,snappy*,lz4*,zstd*"/>
                  <patternset includes="${native.libraries}"/>
                  <chainedmapper>
                    <flattenmapper/>
                    <regexpmapper from="^(.*\.so)" to="\1"/>
                  </chainedmapper>
                </unzip>
                <!-- DuckDB looks in java.library.path only if its jar has no library for the platform. -->
                <delete>
                  <fileset dir="${home}/lib" includes="duckdb*"/>
                </delete>
                <zip destfile="${home}/lib/duckdb_jdbc.jar">
                  <zipfileset src="${org.duckdb:duckdb_jdbc:jar}" excludes="${duckdb.excluded}"/>
                </zip>
                <copy todir="${home}" file="${maven.multiModuleProjectDirectory}/LICENSE"/>
                <!-- Last, since its time tells ./headwater that the build is whole and up to date. -->
                <copy todir="${home}/bin" file="${project.basedir}/src/main/bin/headwater"/>
                <chmod file="${home}/bin/headwater" perm="755"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>linux-arm64</id>
      <activation>
        <os>
          <name>linux</name>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <native.libraries>librocksdbjni-linux-aarch64.so,libduckdb_java.so_linux_arm64,native/linux-aarch64/*.so,**/Linux/aarch64/libsnappyjava.so,**/linux/aarch64/liblz4-java.so,linux/aarch64/libzstd-jni*.so</native.libraries>
        <duckdb.excluded>libduckdb_java.so_*</duckdb.excluded>
      </properties>
    </profile>
    <profile>
      <id>linux-amd64</id>
      <activation>
        <os>
          <name>linux</name>
          <arch>amd64</arch>
        </os>
      </activation>
      <properties>
        <native.libraries>librocksdbjni-linux64.so,libduckdb_java.so_linux_amd64,native/linux-x86_64/*.so,**/Linux/x86_64/libsnappyjava.so,**/linux/amd64/liblz4-java.so,linux/amd64/libzstd-jni*.so</native.libraries>
        <duckdb.excluded>libduckdb_java.so_*</duckdb.excluded>
      </properties>
    </profile>
  </profiles>
</project>
