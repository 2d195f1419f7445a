<?xml version="1.0" encoding="UTF-8"?>
<!-- Logs to stdout, so that one file holds both Neo4j's errors and those of a JVM that cannot start. -->
<Configuration status="ERROR">
  <Appenders>
    <Console name="Console" target="SYSTEM_OUT">
      <PatternLayout pattern="%d{yyyy-MM-dd HH:mm:ss.SSSZ}{GMT+0} %-5p %m%n" charset="UTF-8"/>
    </Console>
  </Appenders>
  <Loggers>
    <Root level="INFO">
      <AppenderRef ref="Console"/>
    </Root>
  </Loggers>
</Configuration>
