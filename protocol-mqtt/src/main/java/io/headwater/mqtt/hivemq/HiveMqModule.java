package io.headwater.mqtt.hivemq;

import com.codahale.metrics.MetricRegistry;
import com.google.common.util.concurrent.ListeningScheduledExecutorService;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.inject.AbstractModule;
import com.google.inject.Singleton;
import com.hivemq.bootstrap.ioc.HiveMQMainModule;
import com.hivemq.bootstrap.ioc.lazysingleton.LazySingletonModule;
import com.hivemq.configuration.HivemqId;
import com.hivemq.configuration.ioc.ConfigurationModule;
import com.hivemq.configuration.service.FullConfigurationService;
import com.hivemq.configuration.service.InternalConfigurations;
import com.hivemq.configuration.service.MqttConfigurationService;
import com.hivemq.configuration.service.RestrictionsConfigurationService;
import com.hivemq.configuration.service.impl.ConfigurationServiceImpl;
import com.hivemq.configuration.service.impl.MqttConfigurationServiceImpl;
import com.hivemq.configuration.service.impl.PersistenceConfigurationServiceImpl;
import com.hivemq.configuration.service.impl.RestrictionsConfigurationServiceImpl;
import com.hivemq.configuration.service.impl.SecurityConfigurationServiceImpl;
import com.hivemq.configuration.service.impl.listener.ListenerConfigurationServiceImpl;
import com.hivemq.extension.sdk.api.client.parameter.ServerInformation;
import com.hivemq.extensions.client.parameter.ServerInformationImpl;
import com.hivemq.extensions.events.LifecycleEventListeners;
import com.hivemq.extensions.events.LifecycleEventListenersImpl;
import com.hivemq.extensions.executor.PluginOutPutAsyncer;
import com.hivemq.extensions.executor.PluginOutputAsyncerImpl;
import com.hivemq.extensions.executor.PluginTaskExecutorService;
import com.hivemq.extensions.executor.PluginTaskExecutorServiceImpl;
import com.hivemq.extensions.handler.PluginAuthenticatorService;
import com.hivemq.extensions.handler.PluginAuthenticatorServiceImpl;
import com.hivemq.extensions.handler.PluginAuthorizerService;
import com.hivemq.extensions.handler.PluginAuthorizerServiceImpl;
import com.hivemq.extensions.ioc.annotation.PluginTaskQueue;
import com.hivemq.extensions.services.auth.Authenticators;
import com.hivemq.extensions.services.auth.AuthenticatorsImpl;
import com.hivemq.extensions.services.auth.Authorizers;
import com.hivemq.extensions.services.auth.AuthorizersImpl;
import com.hivemq.extensions.services.initializer.Initializers;
import com.hivemq.extensions.services.initializer.InitializersImpl;
import com.hivemq.extensions.services.interceptor.Interceptors;
import com.hivemq.extensions.services.interceptor.InterceptorsImpl;
import com.hivemq.lifecycle.LifecycleModule;
import com.hivemq.metrics.MetricsHolder;
import com.hivemq.metrics.gauges.OpenConnectionsGauge;
import com.hivemq.metrics.ioc.provider.MetricsHolderProvider;
import com.hivemq.metrics.ioc.provider.OpenConnectionsGaugeProvider;
import com.hivemq.mqtt.handler.connack.MqttConnacker;
import com.hivemq.mqtt.handler.disconnect.MqttServerDisconnector;
import com.hivemq.mqtt.handler.subscribe.retained.RetainedMessagesSender;
import com.hivemq.mqtt.ioc.MQTTServiceModule;
import com.hivemq.mqtt.message.dropping.MessageDroppedService;
import com.hivemq.mqtt.message.dropping.MessageDroppedServiceProvider;
import com.hivemq.persistence.InMemorySingleWriter;
import com.hivemq.persistence.ScheduledCleanUpService;
import com.hivemq.persistence.SingleWriterService;
import com.hivemq.persistence.clientqueue.ClientQueueLocalPersistence;
import com.hivemq.persistence.clientqueue.ClientQueuePersistence;
import com.hivemq.persistence.clientqueue.ClientQueuePersistenceImpl;
import com.hivemq.persistence.clientsession.ClientSessionPersistence;
import com.hivemq.persistence.clientsession.ClientSessionPersistenceImpl;
import com.hivemq.persistence.clientsession.ClientSessionSubscriptionPersistence;
import com.hivemq.persistence.clientsession.ClientSessionSubscriptionPersistenceImpl;
import com.hivemq.persistence.connection.ConnectionPersistence;
import com.hivemq.persistence.connection.ConnectionPersistenceImpl;
import com.hivemq.persistence.ioc.annotation.Persistence;
import com.hivemq.persistence.local.ClientSessionLocalPersistence;
import com.hivemq.persistence.local.ClientSessionSubscriptionLocalPersistence;
import com.hivemq.persistence.local.IncomingMessageFlowInMemoryLocalPersistence;
import com.hivemq.persistence.local.IncomingMessageFlowLocalPersistence;
import com.hivemq.persistence.local.memory.ClientSessionMemoryLocalPersistence;
import com.hivemq.persistence.local.memory.ClientSessionSubscriptionMemoryLocalPersistence;
import com.hivemq.persistence.payload.PublishPayloadNoopPersistenceImpl;
import com.hivemq.persistence.payload.PublishPayloadPersistence;
import com.hivemq.persistence.qos.IncomingMessageFlowPersistence;
import com.hivemq.persistence.qos.IncomingMessageFlowPersistenceImpl;
import com.hivemq.persistence.retained.RetainedMessageLocalPersistence;
import com.hivemq.persistence.retained.RetainedMessagePersistence;
import com.hivemq.persistence.retained.RetainedMessagePersistenceImpl;
import com.hivemq.statistics.UsageStatisticsConfigImpl;
import io.headwater.core.text.Sizes;
import io.netty.channel.EventLoop;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.traffic.GlobalTrafficShapingHandler;
import java.util.concurrent.atomic.AtomicLong;

/** Assembles HiveMQ's broker in memory, on one event loop. The package comment says why. */
final class HiveMqModule extends AbstractModule {
  private static final int TOPIC_ALIASES = 64;

  private final EventLoop loop;
  private final int maxPacketBytes;
  private final RetainedMessages retained;
  private final SubscriptionPolicy policy;

  HiveMqModule(
      EventLoop loop, int maxPacketBytes, RetainedMessages retained, SubscriptionPolicy policy) {
    this.loop = loop;
    this.maxPacketBytes = maxPacketBytes;
    this.retained = retained;
    this.policy = policy;
  }

  @Override
  protected void configure() {
    InternalConfigurations.AUTH_DENY_UNAUTHENTICATED_CONNECTIONS.set(false);
    InternalConfigurations.EXTENSION_TASK_QUEUE_EXECUTOR_THREADS_COUNT.set(0);
    InternalConfigurations.PERSISTENCE_BUCKET_COUNT.set(1);
    InternalConfigurations.INTERVAL_BETWEEN_CLEANUP_JOBS_SEC.set(1);
    InternalConfigurations.QOS_0_MEMORY_LIMIT_PER_CLIENT_BYTES.set(Integer.MAX_VALUE);
    // UnsentBytesLimiter bounds this queue. HiveMQ would drop a slow reader's retained messages.
    InternalConfigurations.NOT_WRITABLE_QUEUE_SIZE.set(Integer.MAX_VALUE);
    InternalConfigurations.TOPIC_ALIAS_GLOBAL_MEMORY_SOFT_LIMIT_BYTES.set(2 * Sizes.MB);
    InternalConfigurations.TOPIC_ALIAS_GLOBAL_MEMORY_HARD_LIMIT_BYTES.set(4 * Sizes.MB);

    install(new LazySingletonModule());
    install(new LifecycleModule());
    install(new ConfigurationModule(configuration(), new HivemqId()));
    install(new HiveMQMainModule());
    install(new MQTTServiceModule());

    bind(MqttServerDisconnector.class).to(HiveMqRefusals.Disconnector.class).in(Singleton.class);
    bind(MqttConnacker.class).to(HiveMqRefusals.Connacker.class).in(Singleton.class);
    bind(MessageDroppedService.class)
        .toProvider(MessageDroppedServiceProvider.class)
        .in(Singleton.class);
    bind(MetricRegistry.class).toInstance(new MetricRegistry());
    bind(MetricsHolder.class).toProvider(MetricsHolderProvider.class).in(Singleton.class);
    bind(OpenConnectionsGauge.class)
        .toProvider(OpenConnectionsGaugeProvider.class)
        .in(Singleton.class);
    bind(ChannelGroup.class).toInstance(new DefaultChannelGroup(loop));
    bind(GlobalTrafficShapingHandler.class).toInstance(new GlobalTrafficShapingHandler(loop, 0));
    bindState();
    bindSubscribers();
    bindEmptyExtensionPoints();
  }

  private FullConfigurationService configuration() {
    MqttConfigurationService mqtt = new MqttConfigurationServiceImpl();
    mqtt.setMaxPacketSize(maxPacketBytes);
    // The byte budget is the window. SubscriberQueues bounds the queues, also in bytes.
    mqtt.setServerReceiveMaximum(0xFFFF);
    mqtt.setMaxQueuedMessages(Integer.MAX_VALUE);
    mqtt.setTopicAliasMaxPerClient(TOPIC_ALIASES);
    RestrictionsConfigurationService restrictions = new RestrictionsConfigurationServiceImpl();
    restrictions.setNoConnectIdleTimeout(0);
    // HiveMQ sees ids and shared filters with our prefixes, which must not count against them.
    restrictions.setMaxClientIdLength(Integer.MAX_VALUE);
    restrictions.setMaxTopicLength(Integer.MAX_VALUE);
    return new ConfigurationServiceImpl(
        new ListenerConfigurationServiceImpl(),
        mqtt,
        restrictions,
        new SecurityConfigurationServiceImpl(),
        new UsageStatisticsConfigImpl(),
        new PersistenceConfigurationServiceImpl());
  }

  private void bindState() {
    bind(ListeningScheduledExecutorService.class)
        .annotatedWith(Persistence.class)
        .toInstance(MoreExecutors.listeningDecorator(loop));
    bind(SingleWriterService.class).to(InMemorySingleWriter.class).in(Singleton.class);
    bind(ConnectionPersistence.class).to(ConnectionPersistenceImpl.class);
    bind(PublishPayloadPersistence.class).to(PublishPayloadNoopPersistenceImpl.class);
    bind(RetainedMessagePersistence.class)
        .to(RetainedMessagePersistenceImpl.class)
        .in(Singleton.class);
    bind(RetainedMessageLocalPersistence.class).toInstance(retained);
    bind(ClientSessionPersistence.class).to(ClientSessionPersistenceImpl.class);
    bind(ClientSessionLocalPersistence.class).to(ClientSessionMemoryLocalPersistence.class);
    bind(ClientSessionSubscriptionPersistence.class)
        .to(ClientSessionSubscriptionPersistenceImpl.class);
    bind(ClientSessionSubscriptionLocalPersistence.class)
        .to(ClientSessionSubscriptionMemoryLocalPersistence.class)
        .in(Singleton.class);
    bind(ClientQueuePersistence.class).to(ClientQueuePersistenceImpl.class);
    bind(IncomingMessageFlowPersistence.class).to(IncomingMessageFlowPersistenceImpl.class);
    bind(IncomingMessageFlowLocalPersistence.class)
        .to(IncomingMessageFlowInMemoryLocalPersistence.class);
    bind(ScheduledCleanUpService.class).asEagerSingleton();
  }

  private void bindSubscribers() {
    bind(EventLoop.class).toInstance(loop);
    bind(RetainedMessages.class).toInstance(retained);
    bind(SubscriptionPolicy.class).toInstance(policy);
    bind(RetainedMessagesSender.class).to(RetainedSender.class).in(Singleton.class);
    bind(InFlightRefiller.class).in(Singleton.class);
    bind(ClientQueueLocalPersistence.class).to(SubscriberQueues.class).in(Singleton.class);
  }

  /** Binds the extension services, in which HiveMQ's handlers look and find nothing. */
  private void bindEmptyExtensionPoints() {
    bind(Authenticators.class).to(AuthenticatorsImpl.class);
    bind(Authorizers.class).to(AuthorizersImpl.class);
    bind(Initializers.class).to(InitializersImpl.class).in(Singleton.class);
    bind(Interceptors.class).to(InterceptorsImpl.class).in(Singleton.class);
    bind(LifecycleEventListeners.class).to(LifecycleEventListenersImpl.class).in(Singleton.class);
    // Leave this empty: only extensions read it, and HiveMQ's own probes the hardware natively.
    bind(ServerInformation.class).toInstance(new ServerInformationImpl(null, null));
    bind(PluginAuthenticatorService.class).to(PluginAuthenticatorServiceImpl.class);
    bind(PluginAuthorizerService.class).to(PluginAuthorizerServiceImpl.class);
    bind(PluginOutPutAsyncer.class).to(PluginOutputAsyncerImpl.class);
    bind(PluginTaskExecutorService.class).to(PluginTaskExecutorServiceImpl.class);
    bind(AtomicLong.class).annotatedWith(PluginTaskQueue.class).toInstance(new AtomicLong());
  }
}
