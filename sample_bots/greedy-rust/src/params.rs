//! Reads the values of the parameters that bot.toml declares.

use serde_json::Value;

/// Returns the value of a whole-number parameter, or `fallback` if the bot was started by hand.
pub fn count(name: &str, fallback: usize) -> usize {
    let Ok(text) = std::env::var("HANDFOOT_PARAMS") else {
        return fallback;
    };
    let values: Value = serde_json::from_str(&text).expect("HANDFOOT_PARAMS is a JSON object");
    let value = values[name].as_u64();
    value.map_or(fallback, |value| value as usize)
}
