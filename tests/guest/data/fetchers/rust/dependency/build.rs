use std::io::{Read, Write};

fn main() {
    let mut stream = std::net::TcpStream::connect("assets.test:80").unwrap();
    stream.write_all(b"GET /prebuilt HTTP/1.0\r\nHost: assets.test\r\n\r\n").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    let body = response.split_once("\r\n\r\n").unwrap().1;
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/prebuilt", body).unwrap();
}
