"""Usage: mac_disk.py STORE MOUNT_POINT

A file system that treats names as a Mac's does: it keeps their spelling, and finds them whatever their letter case and
Unicode form. The files are kept in STORE. It runs on Debian's Python, with python3-fusepy, until it is unmounted.
"""

import os
import sys
import unicodedata

from fusepy import FUSE, Operations

STATUS = ("st_mode", "st_ino", "st_nlink", "st_uid", "st_gid", "st_size")
TIMES = ("st_atime", "st_mtime", "st_ctime")
SPACE = ("f_bavail", "f_bfree", "f_blocks", "f_bsize", "f_favail", "f_ffree", "f_files", "f_frsize", "f_namemax")


def folded(name):
    return unicodedata.normalize("NFD", name).casefold()


def stored(path):
    """The path with each part spelt as it is in the store. A part that is not there stays as it is."""
    if os.path.lexists(path):
        return path
    folder, name = os.path.split(path)
    folder = stored(folder)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    wanted = folded(name)
    return os.path.join(folder, next((other for other in names if folded(other) == wanted), name))


class MacDisk(Operations):
    use_ns = True
    # The kernel stops asking for what is not offered, and each question is slow.
    access = flush = fsync = fsyncdir = getxattr = listxattr = ioctl = opendir = releasedir = None

    def __init__(self, store):
        self._store = store

    def _at(self, path):
        name = os.path.basename(path)
        if name.startswith(".fuse_hidden"):  # a file that has been removed and is still open
            return self._store + name  # beside the store, out of sight
        return stored(self._store + path)

    def getattr(self, path, descriptor=None):
        status = os.fstat(descriptor) if descriptor else os.lstat(self._at(path))
        return {key: getattr(status, key) for key in STATUS} | {key: getattr(status, f"{key}_ns") for key in TIMES}

    def statfs(self, path):
        space = os.statvfs(self._store)
        return {key: getattr(space, key) for key in SPACE}

    def readdir(self, path, descriptor):
        return [".", "..", *os.listdir(self._at(path))]

    def readlink(self, path):
        return os.readlink(self._at(path))

    def mkdir(self, path, mode):
        os.mkdir(self._at(path), mode)

    def rmdir(self, path):
        os.rmdir(self._at(path))

    def unlink(self, path):
        os.unlink(self._at(path))

    def symlink(self, path, target):
        os.symlink(target, self._at(path))

    def link(self, path, target):
        os.link(self._at(target), self._at(path))

    def rename(self, old, new):
        source, target = self._at(old), self._at(new)
        if source == target:  # only the spelling changes
            target = os.path.join(os.path.dirname(target), os.path.basename(new))
        os.rename(source, target)

    def chmod(self, path, mode):
        os.chmod(self._at(path), mode)

    def chown(self, path, user, group):
        os.chown(self._at(path), user, group)

    def utimens(self, path, times=None):
        if times:
            os.utime(self._at(path), ns=times)
        else:
            os.utime(self._at(path))

    def truncate(self, path, size, descriptor=None):
        os.truncate(descriptor or self._at(path), size)

    def open(self, path, flags):
        return os.open(self._at(path), flags)

    def create(self, path, mode):
        return os.open(self._at(path), os.O_RDWR | os.O_CREAT, mode)

    def read(self, path, size, offset, descriptor):
        return os.pread(descriptor, size, offset)

    def write(self, path, data, offset, descriptor):
        return os.pwrite(descriptor, data, offset)

    def release(self, path, descriptor):
        os.close(descriptor)


if __name__ == "__main__":
    store, mount_point = map(os.path.abspath, sys.argv[1:])
    # The kernel takes each spelling for a file of its own, so it may remember no more than the names on a path.
    remembered = {"entry_timeout": 3600, "attr_timeout": 0, "negative_timeout": 0}
    FUSE(MacDisk(store), mount_point, foreground=True, nothreads=True, use_ino=True, big_writes=True, **remembered)
