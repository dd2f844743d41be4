"""Text as it is stored and modelled: the Huffman code, sectors, corpora and the language model."""
