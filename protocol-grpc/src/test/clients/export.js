// Sends each signal as OTLP's JSON over HTTP, and a span over gRPC. Arguments: the two base URLs.
const { resourceFromAttributes } = require('@opentelemetry/resources');
const { BasicTracerProvider, SimpleSpanProcessor } = require('@opentelemetry/sdk-trace-base');
const { LoggerProvider } = require('@opentelemetry/sdk-logs');
const { MeterProvider, PeriodicExportingMetricReader } = require('@opentelemetry/sdk-metrics');
const httpTraces = require('@opentelemetry/exporter-trace-otlp-http');
const grpcTraces = require('@opentelemetry/exporter-trace-otlp-grpc');
const { OTLPLogExporter } = require('@opentelemetry/exporter-logs-otlp-http');
const { OTLPMetricExporter } = require('@opentelemetry/exporter-metrics-otlp-http');

const [http, grpc] = process.argv.slice(2);
const resource = resourceFromAttributes({ 'service.name': 'kiosk' });
const to = (url) => ({ url, compression: 'gzip', timeoutMillis: 60000 });

async function span(name, exporter) {
  const provider = new BasicTracerProvider({ resource, spanProcessors: [new SimpleSpanProcessor(exporter)] });
  provider.getTracer('shop').startSpan(name, { attributes: { items: 3, huge: 1e21 } }).end();
  await provider.forceFlush();
  await provider.shutdown();
}

async function log() {
  const records = [];
  const done = async () => {};
  const processor = { onEmit: (record) => records.push(record), forceFlush: done, shutdown: done };
  new LoggerProvider({ resource, processors: [processor] })
    .getLogger('shop').emit({ severityNumber: 13, body: { door: 'open' } });
  const exporter = new OTLPLogExporter(to(`${http}/v1/logs`));
  await new Promise((resolve, reject) =>
    exporter.export(records, (result) => (result.error ? reject(result.error) : resolve())));
}

async function metric() {
  const exporter = new OTLPMetricExporter(to(`${http}/v1/metrics`));
  const provider = new MeterProvider({ resource, readers: [new PeriodicExportingMetricReader({ exporter })] });
  provider.getMeter('shop').createHistogram('wait').record(7.5);
  await provider.shutdown();
}

(async () => {
  await span('by-http', new httpTraces.OTLPTraceExporter(to(`${http}/v1/traces`)));
  await span('by-grpc', new grpcTraces.OTLPTraceExporter(to(grpc)));
  await log();
  await metric();
})();
