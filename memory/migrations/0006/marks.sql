-- Tasks can be marked too.
ALTER TABLE mail_marks RENAME TO marks;
