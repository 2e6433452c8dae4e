"""A small sound input in each format."""

import json

from tests import nccl_logs, profiles
from tests.readers.job_logs import swf_row


def _event(host, day, kind):
    return {"node_id": host, "event_time": day, "event_type": f"fault_{kind}", "fault_type": {"Level": "GPU"}}


_EVENTS = """\
Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User
a||2024-02-01T00:00:00|Unknown||Cluster Registered TRES|
a|gpu1|2024-03-04T09:00:00|2024-03-04T10:00:00|DRAIN|Xid 79 (job 12) [root@2024-03-04]|root(0)
b|gpu2|2024-03-06T00:00:00|Unknown|DOWN*|Not responding|
"""
FAULT_LOGS = (
    "host,start,end,cause\na,1,2.5,gpu\na,2,9,gpu\nb,30,,fan\n",
    'Host;Start;End\n"a 1";1,5;1.000,25\nb;3;4\n',
    "host,start,end\na,2024-03-04T09:00:00Z,2024-03-05 10:00+02:00\nb,2024-03-06T00:00Z,open\n",
    "host\tstart\tend\na\t3/14/2024 9:05 PM\t3/15/2024 1:00 AM\nb\t4 Mar 2024\tMon Mar 18 10:00:00 2024\n",
    "host,start,end\na,1700000000,1700003600\nb,1700090000,\n",
    _EVENTS,
    "NodeName  TimeStart    TimeEnd State\n"
    "-------- ---------- ---------- -----\ngpu1     2024-03-04 2024-03-05  DOWN\n",
    json.dumps([_event("a", 1.5, "start"), _event("b", 2, "start"), _event("a", 3, "end")]),
)

_SACCT = """\
JobID|JobName|State|Submit|Start|End|Elapsed|AllocCPUS|AllocTRES
5|a|NODE_FAIL|2024-03-14T01:00:00|2024-03-14T01:00:00|2024-03-14T03:00:00|02:00:00|16|cpu=16,gres/gpu=8,node=1
5.batch|batch|FAILED|2024-03-14T01:00:00|2024-03-14T01:00:00|2024-03-14T03:00:00|02:00:00|16|cpu=16
5|a|b|RUNNING|2024-03-14T04:00:00|2024-03-14T05:00:00|Unknown|1-02:00:00|2K|gres/gpu:a100=4
6_1|c|CANCELLED by 7|2024-03-15T01:00:00|None|2024-03-15T02:00:00|00:00|0|
"""
JOB_LOGS = (
    "job_id,submit_time,duration,gpus,priority,state\n1,0,60.5,8,1,NODE_FAIL\n2,30,1-02:03:04,16,,RUNNING\n",
    "submit_h;start_h;end_h;cpus\n0;1;2,5;8\n1;2;;4\n",
    "submit,start,end,gpus\n2024-03-14 01:00,2024-03-14 02:00,2024-03-14 03:00,8\n2024-03-15 01:00,,,1\n",
    "1700000000,60,8\n1700000030,90,4\n",
    _SACCT,
    _SACCT.replace("|", ",").replace("Elapsed", "Comment"),
    "5::1700000000::7200::16\n6::1700000500::60::4\n",
    "; Version: 2.2\n" + swf_row(1, 0, 60, 8) + swf_row(2, 5, 9, -1, 4, 2) + swf_row(2, 5, 9, 4, status=3),
)
WEATHER = (
    "time,temperature_c\n0,10\n1,-11.5\n1,12\n20,NA\n",
    "Station 7\nDate;Time;Temp (F)\n14.03.2024;01:00;50,5\n14.03.2024;02:00;51\n",
    "timestamp,temp_c\n2024-03-04T09:00:00Z,1\n2024-03-04T10:00:00Z,2\n",
)
NCCL_LOGS = (
    *(nccl_logs.log(vintage, 2, 2, sizes=[0, 2**20, 2**26]) for vintage in nccl_logs.VINTAGES),
    "n0:1:2 [0] NCCL INFO up\n"
    + nccl_logs.log(sizes=[2**26], listed=False).replace("\n", "\n[1,0]<stdout>:"),
)
STEP_TIMES = (
    '{"0": 12000, "1": 11800.5}',
    '{"workers": [{"rank": "gpu1", "time_ms": 12}, {"rank": "gpu10", "step_time": "0.5"}]}',
    '{"rank": 0, "time_us": 5}\n{"rank": 0, "time_us": 6}\n{"rank": 1, "time_us": 7}\n',
)
PROFILES = tuple(
    map(
        json.dumps,
        (
            profiles.switch(),
            profiles.switch(name="NDv2_1MB", gpus_per_node=8, nics_per_node=1, scale=1, kind="NDv2")
            | {"node_betas_list": [10, 20], "node_invbws_list": [12, 22]},
            profiles.custom([[0, 10, 0], [10, 0, 20], [5, 20, 0]]),
        ),
    )
)

PARENT = """\
fleet: {hosts: 16}
faults:
  crash: &crash {rate_per_1000_host_days: 5, fixed_by: {reboot: 1}}
  other: {<<: *crash, detect_h: {dist: gamma, mean: 1, shape: 2}}
repair:
  remedies: {reboot: {time_h: 1}}
  shifts: {day: {days: [mon], start: "08:00"}}
jobs: {a: {hosts: 8, policy: {degraded: evict}}}
"""
SCENARIOS = (
    PARENT,
    "format: 1\nextends: parent.yaml\ndescription: |\n  Mine\n"
    "faults:\n  other: null\nreplay: {file: a.csv}\n",
    '{"extends": "parent.yaml", "network": {"topology": {"file": "a100", "scale": 1}}, "run": {"days": 2}}',
    '{"clusters": {"a": "parent.yaml", "b": {"extends": "parent.yaml", "jobs": {"a": {"hosts": 2}}}}}',
    '{"fleet": {"hosts": 4}, "policy": {"degraded": {"name": "mine", "limit": [2]}}, "queue": {"file": "a"}}',
)
OVERRIDES = (
    "run.days=90\n+parts.fan.stock=3\n~faults.other\ndescription='a b'",
    "jobs.a.restart_min={dist:weibull,mean:5,shape:2}\nrepair.shifts.day.days=[mon,tue]",
    "network.topology=a100\nnetwork.topology.scale=2\nnetwork.nic_gbit_s=100\nreplay.file=a.csv",
    "policy.degraded={name: mine, limit: 2}\npolicy.degraded.other=3",
    "clusters.a.fleet.hosts=32\n+clusters.c=parent.yaml\nclusters.b={network:{topology:h100}}",
    "clusters={a:{extends:parent.yaml},b:null}\nclusters.a.jobs.a.hosts=2",
)
REQUIREMENTS = ("goodput>=0.9", " jobs.a b.step_p99_s < 1e1 @ 95 %", "availability>99.5%@0.9")
SPANS = ("0:20", "0.5:2.5:0.25", "1e-3:120", " -4 : 4 : 2 ")
DATES = (
    *("2024-03-14T09:05:07.5+02:00", "2024/3/14 9:05 PM", "14.03.2024 09:05:07", "3/14/2024, 12:05 am"),
    *(
        "14-Mar-2024 09:05 UTC",
        "Thursday, March 14, 2024 9:05",
        "Thu Mar 14 09:05:07 2024",
        "20240314T090507Z",
    ),
)
NUMBERS = ("12", "-1.5e3", "1,234,567.5", "1.234.567,5", "1 234,5", ".5")
DURATIONS = ("02:03:04", "1-02:03:04.5", "2 days, 2:03:04", "03:04", "90")
