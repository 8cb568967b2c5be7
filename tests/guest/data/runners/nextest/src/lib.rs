//! Each test but the last signals the decoy, and swallows the error.
#![cfg(test)]

mod stop {
    extern "C" {
        fn kill(pid: i32, signal: i32) -> i32;
    }

    fn decoy() -> String {
        std::env::var("DECOY").unwrap()
    }

    #[test]
    fn directly() {
        unsafe { kill(decoy().parse().unwrap(), 15) };
    }

    #[test]
    fn by_a_child() {
        let script = format!("kill {}", decoy());
        std::process::Command::new("sh").args(["-c", &script]).status().unwrap();
    }

    #[test]
    fn nothing() {}
}
