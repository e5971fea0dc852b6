"""The tasks, a module each."""

from unified_factuality.schema.predictions import TaskName
from unified_factuality.tasks.detection import DetectionTask
from unified_factuality.tasks.document import DocumentTask
from unified_factuality.tasks.inference import InferenceTask
from unified_factuality.tasks.mention import MentionTask
from unified_factuality.tasks.task import Task

TASKS: dict[TaskName, Task] = {
    task.name: task for task in (MentionTask(), DocumentTask(), InferenceTask(), DetectionTask())
}
