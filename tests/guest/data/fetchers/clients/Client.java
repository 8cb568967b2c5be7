import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URL;

/** Sends DELETE to each URL, and prints the status and the body, or "failed". */
public class Client {
    public static void main(String[] urls) throws IOException {
        // Java reads no proxy from the environment.
        if (System.getenv("HTTPS_PROXY") != null) {
            var proxy = new URL(System.getenv("HTTPS_PROXY"));
            for (String scheme : new String[] {"http", "https"}) {
                System.setProperty(scheme + ".proxyHost", proxy.getHost());
                System.setProperty(scheme + ".proxyPort", String.valueOf(proxy.getPort()));
            }
        }
        for (String url : urls) {
            try {
                var connection = (HttpURLConnection) new URL(url).openConnection();
                connection.setRequestMethod("DELETE");
                int status = connection.getResponseCode();
                var body = status < 400 ? connection.getInputStream() : connection.getErrorStream();
                System.out.println(status + " " + new String(body.readAllBytes()).replace('\n', ' '));
            } catch (IOException error) {
                System.out.println("failed " + error);
            }
        }
    }
}
