package io.headwater.mqtt.hivemq;

import com.hivemq.configuration.info.SystemInformation;
import java.io.File;
import java.lang.management.ManagementFactory;

/** Tells HiveMQ where it lives. Its own version probes the hardware through native code. */
record HiveMqHome(File directory) implements SystemInformation {
  @Override
  public void init() {}

  @Override
  public String getHiveMQVersion() {
    return "embedded";
  }

  @Override
  public File getHiveMQHomeFolder() {
    return directory;
  }

  @Override
  public File getConfigFolder() {
    return directory;
  }

  @Override
  public File getLogFolder() {
    return directory;
  }

  @Override
  public File getDataFolder() {
    return directory;
  }

  @Override
  public File getExtensionsFolder() {
    return directory;
  }

  @Override
  public long getRunningSince() {
    return ManagementFactory.getRuntimeMXBean().getStartTime();
  }

  @Override
  public int getProcessorCount() {
    return 1;
  }

  @Override
  public boolean isEmbedded() {
    return true;
  }
}
