"""Writes a model as ONNX or SQL, which run without Java and without wekatune."""
