"""What every neural model shares: a text encoder, and the loop that trains it.

seed_all(context.seed)                                # before any layer is made
encoder = load_encoder("google-bert/bert-base-uncased")
network = MyNetwork(encoder)                          # a torch module that holds the encoder
ids = [encoder.window(tokens) for tokens in encoder.tokenise(texts)]      # once
vectors = encoder.first(ids)                          # [sentences, encoder.width], with gradients
history = train(network, Recipe(epochs=3, lr=1e-5), batches, loss, validate, context)
with predicting(network): ...
save_network(network, encoder, folder)                # later: load_encoder(folder), then load_heads
"""
