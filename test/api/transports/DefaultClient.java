import java.net.URI;
import java.net.http.*;
import java.util.concurrent.*;

/** Calls the server as Java does by default, which is to offer an upgrade to HTTP/2. Takes the URL and a token. */
class DefaultClient {
  static final String VIEWER = "{\"query\":\"{ viewer { role } }\"}";

  public static void main(String[] args) throws Exception {
    var client = HttpClient.newHttpClient();
    var bearer = "Bearer " + args[1];
    var get = HttpRequest.newBuilder(URI.create(args[0] + "/healthz")).build();
    var post = HttpRequest.newBuilder(URI.create(args[0] + "/graphql"))
        .headers("Authorization", bearer, "Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(VIEWER + " ".repeat(200_000)))
        .build();
    for (var request : new HttpRequest[] {get, post, post}) {
      var response = client.send(request, HttpResponse.BodyHandlers.ofString());
      System.out.println(response.statusCode() + " " + response.body().trim());
    }

    var messages = new LinkedBlockingQueue<String>();
    var listener = new WebSocket.Listener() {
      public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
        messages.add(text.toString());
        socket.request(1);
        return null;
      }
    };
    var socket = client.newWebSocketBuilder()
        .header("Authorization", bearer)
        .subprotocols("graphql-transport-ws")
        .buildAsync(URI.create(args[0].replace("http", "ws") + "/graphql"), listener)
        .join();
    socket.sendText("{\"type\":\"connection_init\"}", true).join();
    messages.take();
    socket.sendText("{\"id\":\"1\",\"type\":\"subscribe\",\"payload\":" + VIEWER + "}", true).join();
    System.out.println(messages.take());
    socket.abort();
  }
}
