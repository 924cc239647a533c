"""Task names that do not depend on where a project is stored."""

from typing import Self

TASK_FILE_SUFFIXES = (".yaml", ".yml")


class TaskName(str):
    """The name under which a task's episodes and results are stored.

    It compares and serializes as that name alone, so no stored file holds a path of this machine.

    Attributes:
        location: the task specification with absolute paths, such as `/srv/shop/orders.yaml` or `webshop:/srv/data`.
    """

    location: str

    def __new__(cls, name: str, location: str | None = None) -> Self:
        task = super().__new__(cls, name)
        task.location = location or name
        return task


def get_location(task: str) -> str:
    return task.location if isinstance(task, TaskName) else task
