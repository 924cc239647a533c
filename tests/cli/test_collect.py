from support.agents import create_clicking_agent

from pix2act.agent import Agent
from pix2act.cli import main
from pix2act.data.store import EpisodeStore


def test_with_an_agent_it_acts_and_the_demonstrator_labels(tmp_path, capsys):
    create_clicking_agent().save(tmp_path / "agent")
    options = ["--tasks=enter-text", "--episodes=2", "--frames=3", "--slips=0", "--pages=1"]
    main(["collect", *options, f"--agent={tmp_path / 'agent'}", f"--out={tmp_path / 'out'}"])
    assert "Added 2 episodes" in capsys.readouterr().out

    agent = Agent.load(tmp_path / "agent")
    first_steps = [episode.steps[0] for episode in EpisodeStore(tmp_path / "out").episodes()]
    for step in first_steps:
        assert step.target and step.action == agent.evaluate([step.observation], 2)[0].candidates[0].action
    assert any(not step.target.accepts_action(step.action) for step in first_steps)
