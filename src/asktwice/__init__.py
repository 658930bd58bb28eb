"""Do language models answer like people when asked again, or asked another way?"""
