<?xml version="1.0" encoding="UTF-8"?>
<!-- Run by packaging/pom.xml, which gives it the properties and the class path. -->
<project name="packaging" xmlns:if="ant:if">
  <property name="out" location="${project.build.directory}"/>
  <property name="source" location="src/main"/>
  <property name="checkout" location=".."/>
  <property name="home" location="${out}/headwater"/>

  <macrodef name="tool">
    <attribute name="name"/>
    <element name="arguments" implicit="true"/>
    <sequential>
      <!-- In Maven's own JVM, Ant would install a SecurityManager, and Java would warn of it. -->
      <java classname="io.headwater.packaging.@{name}" classpath="${out}/classes" fork="true" failonerror="true">
        <arguments/>
      </java>
    </sequential>
  </macrodef>

  <macrodef name="lay-out">
    <attribute name="dir"/>
    <attribute name="architecture"/>
    <sequential>
      <delete dir="@{dir}"/>
      <tool name="Libraries">
        <arg file="@{dir}"/>
        <arg value="@{architecture}"/>
        <arg value="${jars}"/>
      </tool>
      <copy todir="@{dir}" file="${checkout}/LICENSE"/>
      <copy todir="@{dir}/libexec" file="${source}/libexec/share-classes"/>
      <!-- Last, since its time tells ./headwater that the build is whole and up to date. -->
      <copy todir="@{dir}/bin" file="${source}/bin/headwater"/>
      <chmod dir="@{dir}" includes="bin/*,libexec/*" perm="755"/>
    </sequential>
  </macrodef>

  <macrodef name="stage">
    <attribute name="architecture"/>
    <sequential>
      <lay-out dir="${out}/linux-@{architecture}" architecture="@{architecture}"/>
      <copy todir="${out}/linux-@{architecture}">
        <fileset dir="${home}" includes="licenses/**,lib/classes.list"/>
      </copy>
      <copy todir="${out}/deb/control-@{architecture}">
        <fileset dir="${source}/deb/control"/>
        <filterset>
          <filter token="version" value="${project.version}"/>
          <filter token="architecture" value="@{architecture}"/>
        </filterset>
      </copy>
    </sequential>
  </macrodef>

  <macrodef name="tarball">
    <attribute name="architecture"/>
    <attribute name="top" default="headwater-${project.version}"/>
    <sequential>
      <tar destfile="${out}/@{top}-linux-@{architecture}.tar.gz" compression="gzip" longfile="posix">
        <tarfileset dir="${out}/linux-@{architecture}" prefix="@{top}" excludes="bin/*,libexec/*"/>
        <tarfileset dir="${out}/linux-@{architecture}" prefix="@{top}" includes="bin/*,libexec/*" filemode="755"/>
        <tarfileset dir="${checkout}" prefix="@{top}" includes="README.md,CHANGELOG.md,docs/**,examples/**"/>
      </tar>
    </sequential>
  </macrodef>

  <macrodef name="debian-package">
    <attribute name="architecture"/>
    <sequential>
      <deb destfile="${out}/headwater_${project.version}_@{architecture}.deb"
           control="${out}/deb/control-@{architecture}" compression="gzip">
        <data type="directory" src="${out}/deb/root" excludes="usr/bin/*">
          <mapper type="perm" user="root" group="root" filemode="644" dirmode="755"/>
        </data>
        <data type="directory" src="${out}/deb/root" includes="usr/bin/*">
          <mapper type="perm" user="root" group="root" filemode="755" dirmode="755"/>
        </data>
        <data type="directory" src="${out}/linux-@{architecture}" excludes="bin/*,libexec/*,LICENSE">
          <mapper type="perm" prefix="/usr/lib/headwater" user="root" group="root" filemode="644" dirmode="755"/>
        </data>
        <data type="directory" src="${out}/linux-@{architecture}" includes="bin/*,libexec/*">
          <mapper type="perm" prefix="/usr/lib/headwater" user="root" group="root" filemode="755" dirmode="755"/>
        </data>
      </deb>
    </sequential>
  </macrodef>

  <target name="jars">
    <pathconvert property="jars">
      <restrict>
        <path refid="maven.runtime.classpath"/>
        <name name="*.jar"/>
      </restrict>
    </pathconvert>
  </target>

  <target name="unpacked" depends="jars" description="The build for this machine, which ./headwater and the tests run">
    <lay-out dir="${home}" architecture="this-machine"/>
  </target>

  <target name="archives" depends="jars,licenses,shared-classes,debian-files,completion">
    <taskdef name="deb" classname="org.vafer.jdeb.ant.DebAntTask" classpathref="maven.plugin.classpath"/>
    <delete>
      <fileset dir="${out}" includes="*.tar.gz,*.deb"/>
    </delete>
    <stage architecture="arm64"/>
    <stage architecture="amd64"/>
    <parallel failonany="true">
      <tarball architecture="arm64"/>
      <tarball architecture="amd64"/>
      <debian-package architecture="arm64"/>
      <debian-package architecture="amd64"/>
    </parallel>
    <delete>
      <fileset dir="${out}" includes="*.changes"/>
    </delete>
  </target>

  <target name="licenses">
    <copy file="${source}/third-party.txt" tofile="${home}/licenses/THIRD-PARTY.txt" overwrite="true"/>
    <tool name="Licenses">
      <arg file="${home}/licenses/THIRD-PARTY.txt"/>
      <arg file="${repository}"/>
      <arg value="${jars}"/>
    </tool>
  </target>

  <target name="shared-classes">
    <tool name="ClassList">
      <arg file="${home}"/>
      <arg file="${out}"/>
    </tool>
    <exec executable="${home}/libexec/share-classes" failifexecutionfails="false"/>
  </target>

  <target name="debian-files">
    <property name="manual" location="${out}/deb/root/usr/share/doc/headwater"/>
    <delete dir="${out}/deb"/>
    <copy todir="${out}/deb/root">
      <fileset dir="${source}/deb/root"/>
    </copy>
    <copy todir="${manual}">
      <fileset dir="${checkout}/docs"/>
      <fileset dir="${checkout}" includes="CHANGELOG.md,examples/**"/>
    </copy>
    <tstamp>
      <format property="date" pattern="EEE, dd MMM yyyy HH:mm:ss Z" locale="en,US"/>
    </tstamp>
    <copy file="${source}/deb/changelog" todir="${out}/deb">
      <filterset>
        <filter token="version" value="${project.version}"/>
        <filter token="date" value="${date}"/>
      </filterset>
    </copy>
    <gzip src="${out}/deb/changelog" destfile="${manual}/changelog.gz"/>
  </target>

  <!-- A machine that cannot run Headwater leaves the file that asks for it at the first Tab. -->
  <target name="completion">
    <exec executable="${home}/bin/headwater" output="${out}/deb/completion" logError="true"
          resultproperty="completion.status" failifexecutionfails="false">
      <arg value="completion"/>
    </exec>
    <condition property="completion.printed">
      <equals arg1="${completion.status}" arg2="0"/>
    </condition>
    <replaceregexp file="${out}/deb/completion" match="\A#!.*\n" replace=""/>
    <copy if:set="completion.printed" file="${out}/deb/completion" overwrite="true"
          tofile="${out}/deb/root/usr/share/bash-completion/completions/headwater"/>
  </target>
</project>
