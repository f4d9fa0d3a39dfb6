<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout belongs to the formatter. These rules cover what it cannot see. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>
  <module name="FileLength"><property name="max" value="500"/></module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
    <module name="NeedBraces"/>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="OneTopLevelClass"/>
    <module name="StringLiteralEquality"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="ModifierOrder"/>
    <module name="TypeName"/>
    <module name="MethodName"/>
    <module name="MemberName"/>
    <module name="ConstantName"/>
    <module name="MethodLength"><property name="max" value="70"/></module>
    <module name="IllegalToken">
      <property name="tokens" value="LITERAL_ASSERT"/>
      <message key="illegal.token" value="assert is off in production: use a real check."/>
    </module>
    <module name="RegexpSinglelineJava">
      <property name="format" value="Thread\.sleep|TimeUnit\.\w+\.sleep"/>
      <property name="ignoreComments" value="true"/>
      <property name="message" value="Wait for a condition, not for time to pass."/>
    </module>
  </module>
</module>
