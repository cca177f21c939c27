// Two services with the real OpenTelemetry SDK, set up by its usual environment variables alone. Run with no
// argument, it is the shop, which starts the stock service and asks it for three items.
const { NodeSDK } = require("@opentelemetry/sdk-node");
const { HttpInstrumentation } = require("@opentelemetry/instrumentation-http");
const { SpanKind, trace } = require("@opentelemetry/api");

const service = process.argv[2] ?? "shop";
const sdk = new NodeSDK({
  serviceName: service,
  autoDetectResources: false,
  instrumentations: [new HttpInstrumentation()],
});
sdk.start();

// Only now, so that it is instrumented.
const http = require("http");
const { fork } = require("child_process");
const { once } = require("events");
const tracer = trace.getTracer("shop");

function serveStock() {
  const server = http.createServer((request, response) => {
    trace.getActiveSpan().updateName(`GET ${request.url}`);
    tracer.startSpan("SELECT", { kind: SpanKind.CLIENT, attributes: { "db.system.name": "sqlite" } }).end();
    response.statusCode = request.url === "/caviar" ? 500 : 200;
    response.end();
  });
  server.listen(0, "127.0.0.1", () => process.send(server.address().port));
  process.on("disconnect", () => server.close(() => sdk.shutdown()));
}

async function runShop() {
  const stock = fork(__filename, ["stock"]);
  const [port] = await once(stock, "message");

  await tracer.startActiveSpan("checkout", async (span) => {
    for (const path of ["/soup", "/bread", "/caviar"]) {
      const [response] = await once(http.get({ host: "127.0.0.1", port, path, agent: false }), "response");
      await once(response.resume(), "end");
    }
    span.addEvent("paid", { coins: 12 }).end();
  });
  await sdk.shutdown();
  stock.disconnect();
}

if (service === "shop") runShop();
else serveStock();
