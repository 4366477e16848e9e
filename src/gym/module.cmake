grouser_module(gym grouser_io)
