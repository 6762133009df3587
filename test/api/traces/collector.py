"""Takes OTLP over HTTP, as the protocol's own message definitions read it. Prints its port, then each span as JSON."""

import gzip
import json
from http.server import BaseHTTPRequestHandler, HTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def values(attributes):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in attributes}


class Collector(BaseHTTPRequestHandler):
    def body(self):
        if "content-length" in self.headers:
            return self.rfile.read(int(self.headers["content-length"]))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def do_POST(self):
        body = self.body()
        if (self.path, self.headers["content-type"]) != ("/v1/traces", "application/x-protobuf"):
            return self.send_error(400)
        body = gzip.decompress(body) if self.headers["content-encoding"] == "gzip" else body
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            for span in (span for scope in resource.scope_spans for span in scope.spans):
                read = {
                    "name": span.name,
                    "traceId": span.trace_id.hex(),
                    "spanId": span.span_id.hex(),
                    "parentId": span.parent_span_id.hex(),
                    "start": span.start_time_unix_nano // 10**6,
                    "end": span.end_time_unix_nano // 10**6,
                    "error": span.status.message if span.status.code == span.status.STATUS_CODE_ERROR else None,
                    "attributes": values(span.attributes),
                    "resource": values(resource.resource.attributes),
                    "key": self.headers["api-key"],
                    "whole": str(span),
                }
                print(json.dumps(read), flush=True)
        self.send_response(200)
        self.send_header("content-type", "application/x-protobuf")
        self.send_header("content-length", "0")
        self.end_headers()


server = HTTPServer(("127.0.0.1", 0), Collector)
print(server.server_port, flush=True)
server.serve_forever()
