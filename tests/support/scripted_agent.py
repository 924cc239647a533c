"""An agent that answers each frame from a script, for the tests of real runs."""

from pix2act.actions import Candidate, parse_action
from pix2act.agent import Agent
from pix2act.episodes import PolicyValueOutput


class ScriptedAgent(Agent):
    """Each answer is an action, a {action: probability} dictionary, or a function that returns either.

    The last answer repeats.
    """

    earlier_frames = 0
    has_learned_done = True
    last_page_size = (320, 240)

    def __init__(self, *answers, has_learned_done=True):
        self.answers, self.has_learned_done = list(answers), has_learned_done

    def evaluate(self, observations, beams=8):
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        answer = answer() if callable(answer) else answer
        probabilities = answer if isinstance(answer, dict) else {answer: 1.0}
        candidates = [Candidate(parse_action(str(action)), value) for action, value in probabilities.items()]
        return [PolicyValueOutput(candidates[:beams], 0.0)]
