#!/usr/bin/env bash
# Runs a command beside a one-node Slurm. Needs root and Debian's slurmctld, slurmd, slurm-client and munge.
# Start it in network and process namespaces of its own, as test_launchers.py does: the daemons end with it.
set -euo pipefail
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
chmod 755 "$state"
ip address add 127.0.0.2/8 dev lo # Slurm's lookups fail where 127.0.0.1 is the only address.

mungekey --create --keyfile "$state/key"
munged --force --key-file "$state/key" --socket "$state/munge" --pid-file "$state/munge.pid" \
    --log-file "$state/munge.log" --seed-file "$state/seed"

export SLURM_CONF=$state/slurm.conf
echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MaxArraySize=3
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=cpu Nodes=ALL Default=YES State=UP
CONF
slurmctld
slurmd
timeout 60 srun true
"$@"
