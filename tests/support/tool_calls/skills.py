from tests.support.model import use


def visit(tour):
    tour.call(use("skill_read", name="render-style", file="references/table.html"), "<table>")
    tour.call(use("skill_write", name="tea", content="---\ndescription: Brew tea.\n---\nThree minutes."), "Saved")
    tour.call(use("skill_list"), "- tea: Brew tea.")
    tour.call(use("skill_read", name="tea"), "Three minutes.")
    tour.call(use("skill_read", name="coffee"), "There are: render-style, self-reflection, tea.")
