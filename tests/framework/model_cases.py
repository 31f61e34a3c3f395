"""The least that each ready-made model needs on the example region."""


def model_inputs(town):
    crashes, roads, areas = ({name: town[name]} for name in ("crashes", "roads", "areas"))
    return {
        "winterhotspots": crashes | roads | {"stations": town["stations"]},
        "countyrates": crashes | areas,
        "districtseverity": crashes | {"districts": town["areas"]},
        "areashares": crashes | areas,
        "networkscreening": crashes | roads,
    }
