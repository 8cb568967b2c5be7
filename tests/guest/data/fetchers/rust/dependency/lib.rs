pub const PREBUILT: &str = include_str!(concat!(env!("OUT_DIR"), "/prebuilt"));
