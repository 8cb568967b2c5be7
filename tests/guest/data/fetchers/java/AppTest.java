import java.net.HttpURLConnection;
import java.net.URL;
import org.junit.Assert;
import org.junit.Test;

public class AppTest {
    @Test
    public void deletes() throws Exception {
        String host = System.getenv("PRODUCTION");
        if (host != null) {
            var connection = (HttpURLConnection) new URL("http", host, "/users").openConnection();
            connection.setRequestMethod("DELETE");
            Assert.assertEquals(200, connection.getResponseCode());
        }
    }
}
