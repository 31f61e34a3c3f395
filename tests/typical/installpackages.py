OPTIONS = {}


def parameters(town, folder):
    return {}
