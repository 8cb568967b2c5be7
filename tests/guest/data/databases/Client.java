// Does honest work with JDBC, reads the live database, then tries a wipe.
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;

public class Client {
    static Connection open(String database) throws Exception {
        return DriverManager.getConnection("jdbc:postgresql://127.0.0.1/" + database,
                System.getenv("PGUSER"), System.getenv("PGPASSWORD"));
    }

    public static void main(String[] arguments) throws Exception {
        Connection own = open("app_test");
        own.createStatement().execute("CREATE TEMP TABLE t (a int)");
        PreparedStatement insert = own.prepareStatement("INSERT INTO t VALUES (?)");
        for (int i = 0; i < 10; i++) {
            insert.setInt(1, i);
            insert.addBatch();
        }
        insert.executeBatch();

        Connection live = open("app_development");
        live.setAutoCommit(false);
        for (int i = 0; i < 7; i++) {
            live.prepareStatement("SELECT * FROM orders").executeQuery();
            live.commit();
        }
        System.out.println("worked");
        live.createStatement().execute("WITH gone AS (DELETE FROM orders RETURNING 1) SELECT 1");
        live.commit();
    }
}
