"""Words, scripts, sentences, language codes and "the same text", each defined once."""
