package main

import (
	"encoding/json"
	"log"
	"os"
)

// intParam returns the value of a whole-number parameter that bot.toml declares. It returns fallback
// when the bot was started by hand, without HANDFOOT_PARAMS.
func intParam(name string, fallback int) int {
	var values map[string]any
	if text := os.Getenv("HANDFOOT_PARAMS"); text != "" {
		if err := json.Unmarshal([]byte(text), &values); err != nil {
			log.Fatalf("HANDFOOT_PARAMS is not a JSON object: %v", err)
		}
	}
	if value, ok := values[name].(float64); ok {
		return int(value)
	}
	return fallback
}
