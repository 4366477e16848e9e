grouser_module(bags grouser_bridge grouser_io)
