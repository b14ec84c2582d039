"""Where does each model fail?"""
