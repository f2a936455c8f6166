"""The one pretrained encoder: model folders, adapters, training and the int8 runtime."""
