<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%level %logger{30} %message%n</pattern></encoder>
  </appender>
  <logger name="org.eclipse.milo" level="OFF"/>
  <root level="WARN"><appender-ref ref="out"/></root>
</configuration>
